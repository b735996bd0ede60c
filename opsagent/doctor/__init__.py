"""What `opsagent doctor` checks. Each check yields findings, and each fault names its remedy."""
