"""Running on a machine: the data folder, the serverless broker, and the processes."""
