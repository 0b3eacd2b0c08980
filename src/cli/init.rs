//! `dream init`.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::SystemTime;

use super::{Exit, output};
use crate::calendar::Day;
use crate::error::{IoContext, Result};
use crate::host::detect::Listing;
use crate::host::layout::{INDEX, Layout};
use crate::report::terminal::safe;

const PROFILE: &str = "# Profile\n\n## 基本情報\n\n## 関係性の変化\n\n## 重要な転機\n\n## 最近の重要な気づき\n";

pub fn run(layout: Layout, directory: &Path) -> Result<Exit> {
    let (description, today) = (layout.describe(), Day::of(SystemTime::now()));
    let mut files = vec![(
        description.index.to_owned(),
        if description.index == INDEX { "# Memory\n" } else { PROFILE }.to_owned(),
    )];
    // A first log is what marks these layouts.
    if matches!(layout, Layout::Logs | Layout::Openclaw) {
        files.push((format!("{}{today}.md", description.topics), format!("# {today}\n")));
    }
    let mut created = String::new();
    for folder in
        [""].iter().chain(description.folders).map(|folder| directory.join(folder)).filter(|folder| !folder.is_dir())
    {
        fs::create_dir_all(&folder).cannot("create", &folder)?;
        created += &format!("Created {}\n", safe(&folder.to_string_lossy()));
    }
    let listing = Listing::of(directory)?;
    for (name, contents) in files
        .iter()
        .filter(|(name, _)| !listing.has_in_any_case(name) && directory.join(name).symlink_metadata().is_err())
    {
        let path = directory.join(name);
        File::create_new(&path).and_then(|mut file| file.write_all(contents.as_bytes())).cannot("create", &path)?;
        created += &format!("Created {}\n", safe(&path.to_string_lossy()));
    }
    output::status(if created.is_empty() { "Everything is there already.\n" } else { &created });
    Ok(Exit::Success)
}
