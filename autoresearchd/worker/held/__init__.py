"""Winners that have not landed yet, and what becomes of them."""
