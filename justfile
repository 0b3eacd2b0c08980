# Conveniences. Everything that a user needs is plain `cargo`.

# Formatting, lints and tests, as CI runs them
ci:
    bash .ci/run

# The randomised tests, many times over
soak effort="25":
    DREAM_TEST_EFFORT={{effort}} cargo test --release --test cli -- promises concurrency files::a_long_line

# Kill a real run, and fill its disk, at each system call that writes (needs strace)
soak-kill:
    cargo test --test cli -- --ignored faults

# Time every command; agnix is compared if it is on the PATH
bench *filters:
    cargo bench --bench bench -- {{filters}}

# Fit rules/dates.*.tsv to fixtures/dates, and print the cross-validated accuracy
fit:
    DREAM_FIT=1 cargo test --lib dates::fit -- --nocapture

# Accept new snapshots, and publish the JSON schema
bless:
    cargo run -q -- schema > docs/output.schema.json
    INSTA_UPDATE=always cargo test
