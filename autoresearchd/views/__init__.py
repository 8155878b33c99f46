"""What people see. Views read the log and change nothing."""
