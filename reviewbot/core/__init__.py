"""Pure values and rules. Nothing here touches a file, a process or the network."""
