"""The Ray back end. `driver` sends the tasks, and `task` runs each in a Ray worker."""
