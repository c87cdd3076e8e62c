"""One parse of a page into blocks, links, pictures and markup."""
