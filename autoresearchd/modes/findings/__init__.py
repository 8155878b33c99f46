"""`mode: debug` and `mode: security`, which make findings, and the repair of a finding."""
