"""The lab's pages. `urls` lets only admins at any of them."""
