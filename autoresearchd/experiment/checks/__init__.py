"""The checks that modes are made of. Each returns evidence, or the reason why the candidate loses."""
