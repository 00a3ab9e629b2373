"""The maximal cliques of a graph, by Bron and Kerbosch's method on bit sets."""

from collections.abc import Iterable, Iterator


def maximal_cliques(n: int, edges: Iterable[tuple[int, int]]) -> Iterator[tuple[int, ...]]:
    """Every largest set of vertices that are all linked to each other.

    >>> sorted(maximal_cliques(4, [(0, 2), (1, 2)]))
    [(0, 2), (1, 2), (3,)]
    """
    linked = [0] * n
    for first, second in edges:
        linked[first] |= 1 << second
        linked[second] |= 1 << first
    stack = [(0, (1 << n) - 1, 0)]
    while stack:
        clique, candidates, excluded = stack.pop()
        if not candidates | excluded:
            yield tuple(_members(clique))
            continue
        reach = {v: (linked[v] & candidates).bit_count() for v in _members(candidates | excluded)}
        for vertex in _members(candidates & ~linked[max(reach, key=reach.__getitem__)]):
            bit = 1 << vertex
            stack.append((clique | bit, candidates & linked[vertex], excluded & linked[vertex]))
            candidates, excluded = candidates & ~bit, excluded | bit


def _members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
