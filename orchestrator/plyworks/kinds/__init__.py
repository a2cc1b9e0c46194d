"""The job kinds."""
