"""Which address comes next: the queue, its order, the scope, traps and sitemaps."""
