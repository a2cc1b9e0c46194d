"""Environment variables by which a worker's supervisor tells it what it may run."""

# The path of the file that names the only bots which a deployed worker runs or connects to.
BOTS_VARIABLE = "PLYWORKS_BOTS"

# Set for the local cluster's own workers, to its data folder. They run their owner's commands.
OWNER_HOME_VARIABLE = "PLYWORKS_OWNER_HOME"
