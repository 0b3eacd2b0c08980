//! A progress bar, on a terminal, once a command has taken a second.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

pub struct Progress {
    bar: ProgressBar,
    /// Dropping the sender ends the thread that waits out the first second.
    timer: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub fn start(steps: usize) -> Self {
        let bar = ProgressBar::with_draw_target(Some(steps as u64), ProgressDrawTarget::hidden());
        let timer = std::io::stderr().is_terminal().then(|| {
            let (bar, (sender, receiver)) = (bar.clone(), mpsc::channel());
            let reveal = move || {
                if receiver.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
                    bar.set_style(
                        ProgressStyle::with_template("{spinner} {bar:30} {msg} {elapsed}")
                            .unwrap_or_else(|_| ProgressStyle::default_bar()),
                    );
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(Duration::from_millis(100));
                }
            };
            (sender, thread::spawn(reveal))
        });
        Self { bar, timer }
    }

    pub fn step(&self, doing: &'static str) {
        self.bar.set_message(doing);
        self.bar.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.timer.take() {
            drop(sender);
            _ = thread.join();
        }
        self.bar.finish_and_clear();
    }
}
