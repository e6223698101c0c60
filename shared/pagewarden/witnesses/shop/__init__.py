"""What only a page that sells something has: offers, prices among other amounts, and buy controls."""
