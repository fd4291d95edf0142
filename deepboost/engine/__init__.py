"""One round as the paper has it. Start with `rounds.py`; what makes it fast is in `lowlevel/`."""
