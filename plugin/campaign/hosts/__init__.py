"""The kinds of server that a campaign can run on: the guarded one, and a stock one."""
