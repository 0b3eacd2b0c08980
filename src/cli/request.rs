//! `dream date`, `merge`, `archive` and `restore`, which make one named change.

use std::path::PathBuf;

use super::Exit;
use super::args::{RequestOptions, Settings};
use super::consolidate::{finish, print};
use super::target::Target;
use crate::error::{Error, Result};
use crate::host::locate::{self, Located};
use crate::memory::read::Scope;
use crate::outcome::Request;
use crate::report::shell;

pub fn run(files: &[PathBuf], options: &RequestOptions, request: impl Fn(&[String]) -> Request) -> Result<Exit> {
    let place = |file: &PathBuf| -> Result<(Located, String)> {
        let has_folder = file.parent().is_some_and(|folder| folder.is_dir()) || file.exists();
        let beside = || {
            Some((
                file.parent().filter(|_| has_folder && options.layout.is_some())?.canonicalize().ok()?,
                file.file_name()?.to_str()?.to_owned(),
            ))
        };
        match locate::owner_of(file).or_else(beside) {
            Some((root, name)) => Ok((Located { root, reason: None }, name)),
            None => Ok((locate::directory(None, options.layout.is_some())?, file.to_string_lossy().into_owned())),
        }
    };
    let (mut places, names): (Vec<Located>, Vec<String>) = files.iter().map(place).collect::<Result<_>>()?;
    if places.iter().any(|other| other.root != places[0].root) {
        return Err(Error::new(
            format!("{} and {} are in different memory directories", files[0].display(), files[1].display()),
            "name two notes of one directory",
        ));
    }
    let mut target = Target::new(
        places.swap_remove(0),
        Scope::WithArchive,
        &Settings { layout: options.layout, ..Settings::default() },
    )?;
    target.options.passes.clear();
    let request = request(&names);
    let paths = shell::Paths::new(&target.located.root);
    let layout = options.layout.map_or_default(|layout| format!(" --layout {layout}"));
    let apply_command = format!("dream {}{layout}", paths.arguments(&request));
    target.options.requests.push(request);
    finish(&target, &options.mode, false, &apply_command)
        .and_then(|(printed, exit)| print(&printed, &options.mode).map(|()| exit))
}
