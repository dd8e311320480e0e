"""The rules, each of which names a way in which a row may be untrue, unreadable or unfit."""
