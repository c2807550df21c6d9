from collections import Counter

from backline import Library


def test_no_part_of_the_library_hides_a_method_of_another():
    parts = Library.__mro__[:-1]
    names = Counter(name for part in parts for name in vars(part) if not name.startswith("__"))
    assert [name for name, count in names.items() if count > 1] == ["match"]  # Saving caches it
