"""What a page is, and how a host gets replies and downloads from one."""
