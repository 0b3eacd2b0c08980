//! Times the real binary on seeded inputs, and prints whole-process medians as Markdown tables.
//!
//! Arguments select the scenarios whose names contain them; `--list` prints the names.
//!
//! | Variable | Meaning | Default |
//! | --- | --- | --- |
//! | `DREAM` | The binary to time | The one that Cargo built |
//! | `AGNIX` | The peer to compare with | From `PATH`, else left out |
//! | `DREAM_BENCH_DIR` | Where inputs are kept: about 2 GB, outside git | `dream-bench` in the temporary folder |
//! | `DREAM_BENCH_RUNS` | Repetitions after one warm-up | 5 to 51, by how long a run takes |
//! | `DREAM_CORPUS` | A folder with real memory directories two levels below it | Left out |

mod inputs;
mod notes;
mod prose;
mod scenarios;
mod table;
mod timing;

fn main() {
    let arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let (list, filters): (Vec<String>, Vec<String>) = arguments.partition(|argument| argument == "--list");
    let is_selected = |name: &str| filters.is_empty() || filters.iter().any(|filter| name.contains(filter));
    let selected: Vec<_> = scenarios::ALL.iter().filter(|(name, _)| is_selected(name)).collect();
    assert!(!selected.is_empty(), "no scenario matches {filters:?}; --list prints the names");
    let mut tables = table::Tables::default();
    for (name, scenario) in selected {
        if list.is_empty() { scenario(&mut tables, name) } else { println!("{name}") }
    }
}
