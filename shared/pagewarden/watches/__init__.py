"""A watch as a team writes it: a read request, a schedule, alerts, and whom to tell."""
