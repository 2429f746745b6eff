from bookings import free_slots


def test_an_empty_day_is_free():
    assert free_slots([], 540, 1020) == [(540, 1020)]


def test_a_booking_splits_the_day():
    assert free_slots([(600, 660)], 540, 1020) == [(540, 600), (660, 1020)]


def test_overlapping_bookings_keep_the_room_until_the_later_ends():
    assert free_slots([(600, 700), (660, 780)], 540, 1020) == [(540, 600), (780, 1020)]


def test_a_booking_inside_another_frees_nothing():
    assert free_slots([(600, 780), (630, 660)], 540, 1020) == [(540, 600), (780, 1020)]
