"""Free time in a meeting room. Times are minutes after midnight."""


def merge(bookings):
    """The busy stretches, in order, with overlapping bookings joined."""
    busy = []
    for start, end in sorted(bookings):
        if busy and start <= busy[-1][1]:
            first, last = busy.pop()
            busy.append((first, min(last, end)))
        else:
            busy.append((start, end))
    return busy


def free_slots(bookings, opens, closes):
    """The stretches of the day that nobody has booked."""
    slots = []
    free_from = opens
    for start, end in merge(bookings):
        if free_from < start:
            slots.append((free_from, start))
        free_from = end
    if free_from < closes:
        slots.append((free_from, closes))
    return slots
