"""Weir under the name by which ExecuTorch imports its Ethos-U compiler."""
