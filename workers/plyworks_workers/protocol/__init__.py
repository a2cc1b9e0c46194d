"""What planners and tasks agree on: records, files, `TaskContext` and `TaskStore`."""
