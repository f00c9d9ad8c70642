"""Prints Markdown tables."""


def print_cells(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_cells(*titles)
    print_cells(*["---"] * len(titles))


def megabytes(size: int) -> str:
    return f"{size / 1e6:.1f}"
