//! Every write that dream makes to a memory directory or its journal, each behind a seam for faults.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use crate::error::if_present;
use crate::memory::note::Stamp;

/// Called before each operation, with its name. An error stands for the operation's own.
pub type Fault<'a> = &'a (dyn Fn(&str) -> io::Result<()> + Sync);

#[derive(Clone, Copy)]
pub struct Disk<'a>(pub Fault<'a>);

impl Default for Disk<'_> {
    fn default() -> Self {
        Self(&|_| Ok(()))
    }
}

fn owner_only() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

/// Opens a file that only its owner may read, creating it if need be.
pub fn open_private(path: &Path) -> io::Result<File> {
    owner_only().create(true).truncate(false).open(path)
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

impl Disk<'_> {
    /// Writes a file that is owner-only until it gets `stamp`. It is not yet synced.
    pub fn write(self, path: &Path, text: &str, stamp: Option<Stamp>) -> io::Result<File> {
        self.remove(path)?;
        self.0("create")?;
        let mut file = owner_only().create_new(true).open(path)?;
        self.0("write")?;
        file.write_all(text.as_bytes())?;
        if let Some(stamp) = stamp {
            file.set_modified(stamp.mtime)?;
            #[cfg(unix)]
            file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(stamp.mode))?;
        }
        Ok(file)
    }

    pub fn sync(self, file: &File) -> io::Result<()> {
        self.0("sync")?;
        file.sync_all()
    }

    pub fn sync_folder(self, folder: &Path) -> io::Result<()> {
        // Windows cannot open a folder, and needs no such sync.
        if cfg!(unix) { self.sync(&File::open(folder)?) } else { Ok(()) }
    }

    /// Replaces one of dream's own files, all at once.
    pub fn save(self, path: &Path, text: &str) -> io::Result<()> {
        let staged = path.with_file_name(super::state::STAGED);
        self.sync(&self.write(&staged, text, None)?)?;
        self.rename(&staged, path)
    }

    pub fn append(self, path: &Path, text: &str) -> io::Result<()> {
        self.0("append")?;
        let mut file = owner_only().append(true).create(true).open(path)?;
        file.write_all(text.as_bytes())?;
        self.sync(&file)
    }

    pub fn create_folder(self, folder: &Path) -> io::Result<()> {
        self.0("mkdir")?;
        fs::create_dir_all(folder)
    }

    pub fn remove(self, path: &Path) -> io::Result<()> {
        self.0("remove")?;
        if_present(fs::remove_file(path)).map(drop)
    }

    /// Removes `folder` if it is empty.
    pub fn tidy(self, folder: &Path) {
        _ = self.0("rmdir").and_then(|()| fs::remove_dir(folder));
    }

    pub fn rename(self, from: &Path, to: &Path) -> io::Result<()> {
        self.0("rename")?;
        fs::rename(from, to)
    }

    /// Fails with `AlreadyExists` rather than replace a file.
    pub fn rename_new(self, from: &Path, to: &Path) -> io::Result<()> {
        self.0("rename")?;
        tempfile::TempPath::try_from_path(from).and_then(|mut staged| {
            staged.disable_cleanup(true);
            staged.persist_noclobber(to).map_err(|failure| failure.error)
        })
    }

    /// Gives each of two files the other's name. `live` never ceases to exist.
    pub fn exchange(self, staged: &Path, live: &Path) -> io::Result<()> {
        self.0("exchange")?;
        #[cfg(any(target_os = "linux", target_vendor = "apple"))]
        {
            use rustix::fs::{CWD, RenameFlags, renameat_with};
            use rustix::io::Errno;
            match renameat_with(CWD, staged, CWD, live, RenameFlags::EXCHANGE) {
                Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
                result => return Ok(result?),
            }
        }
        // Without an atomic exchange, a second name keeps hold of the old file.
        let aside = staged.with_extension("old");
        fs::hard_link(live, &aside).or_else(|_| fs::copy(live, &aside).map(drop))?;
        fs::rename(staged, live)?;
        fs::rename(aside, staged)
    }
}
