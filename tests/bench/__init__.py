"""Benchmarks of ibmond against its peers. See docs/performance.md."""
