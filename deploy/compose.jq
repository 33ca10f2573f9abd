# True if compose.yaml publishes only the API, and has no default for a secret.
(.services | with_entries(select(.value.ports)) | keys) == ["hotboard"]
and ([.. | strings | scan("\\$\\{\\w+_(?:PASSWORD|KEY)..")] | length > 0 and all(endswith(":?")))
