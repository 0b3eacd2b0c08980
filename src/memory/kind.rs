//! The sorts of note that frontmatter tells apart.

/// What a note is about, from its `type` or else its file name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    User,
    Feedback,
    Project,
    Reference,
    Other,
}

impl Kind {
    /// Those that the host has a `type` for.
    pub const TYPED: [Self; 4] = [Self::User, Self::Feedback, Self::Project, Self::Reference];

    pub fn named(name: &str) -> Option<Self> {
        Self::TYPED.into_iter().find(|kind| kind.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Feedback => "feedback",
            Self::Project => "project",
            Self::Reference => "reference",
            Self::Other => "other",
        }
    }
}

/// What dream made a file for, from its `dream` key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Made {
    SubIndex,
    Topic,
    Digest,
}

impl Made {
    pub fn named(name: &str) -> Option<Self> {
        [Self::SubIndex, Self::Topic, Self::Digest].into_iter().find(|made| made.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::SubIndex => "sub-index",
            Self::Topic => "topic",
            Self::Digest => "digest",
        }
    }
}
