"""What every outside bot needs, whatever it speaks: permission, a process and time limits."""
