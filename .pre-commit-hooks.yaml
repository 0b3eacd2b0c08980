# Not every `memory/` folder: dream would take the README of a `src/memory/` for a note.
- id: dream-check
  name: dream check
  description: Fail if the host would cut an agent's MEMORY.md.
  language: rust
  entry: dream check
  files: (^|/)MEMORY\.md$|(^|/)\.claude/(agent-)?memory/.*\.md$
  require_serial: true

- id: dream-preview
  name: dream preview
  description: Show what dream would change in an agent's memory, and fail on any change or warning.
  language: rust
  entry: dream check --strict
  files: (^|/)MEMORY\.md$|(^|/)\.claude/(agent-)?memory/.*\.md$
  require_serial: true
