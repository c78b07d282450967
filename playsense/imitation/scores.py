"""How closely a policy's commands match an expert's."""

from collections.abc import Collection, Iterable, Mapping


def confusion_matrix(
    pairs: Collection[tuple[str, str]], others: Iterable[str] = ()
) -> dict[str, dict[str, int]]:
    """Counts of (expert's, policy's) commands, as `matrix[expert's][policy's]`.

    It also has a row and a column for each of the `others`.
    """
    names = sorted({*others, *(name for pair in pairs for name in pair)})
    matrix = {name: dict.fromkeys(names, 0) for name in names}
    for wanted, chosen in pairs:
        matrix[wanted][chosen] += 1
    return matrix


def f1_scores(matrix: Mapping[str, Mapping[str, int]]) -> dict[str, float]:
    """F1 for each command that the expert gave, and their mean as "macro".

    >>> f1_scores({"a": {"a": 3, "b": 2}, "b": {"a": 0, "b": 3}})
    {'a': 0.75, 'b': 0.75, 'macro': 0.75}
    """
    scores = {}
    for name, row in matrix.items():
        if wanted := sum(row.values()):
            chosen = sum(other[name] for other in matrix.values())
            scores[name] = 2 * row[name] / (wanted + chosen)
    return {**scores, "macro": sum(scores.values()) / len(scores)}
