"""The process that speaks the protocol for one run. Its library is too large for a worker, which never imports this."""
