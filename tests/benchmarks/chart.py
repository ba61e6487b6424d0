"""Draws the benchmark's two headline measures as an SVG."""

_ROW, _LABELS, _BARS, _PANEL = 26, 140, 210, 410


def _panel(left, title, values):
    yield f'<text x="{left}" y="24" font-weight="bold">{title}</text>'
    for row, (name, value) in enumerate(values.items()):
        top, width = 40 + row * _ROW, _BARS * value / max(values.values())
        colour = "#2563eb" if name.startswith("Notewell") else "#9ca3af"
        yield f'<text x="{left}" y="{top + 14}">{name}</text>'
        yield f'<rect x="{left + _LABELS}" y="{top}" width="{width:.0f}" height="18" rx="2" fill="{colour}"/>'
        yield f'<text x="{left + _LABELS + width + 6:.0f}" y="{top + 14}">{value:.{1 if value < 50 else 0}f}</text>'


def draw(runs):
    searches = {name: figures["search"]["p50"] for name, figures in runs.items()}
    rates = {name: figures["adds_per_second"] for name, figures in runs.items()}
    size = f'width="{2 * _PANEL + 16}" height="{50 + len(runs) * _ROW}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="#111827">',
            f'<rect {size} fill="white"/>',
            *_panel(16, "Search p50, ms (less is better)", searches),
            *_panel(16 + _PANEL, "Ingest, a second (more is better)", rates),
            "</svg>\n",
        ]
    )
