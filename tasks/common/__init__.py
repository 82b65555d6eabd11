"""What every step uses: arrays, sparse rows, connections, threads, options and atomic writes."""
