import pytest

from sdtlang import Error
from sdtlang.plots import style


def test_users_labels_are_drawn_as_typed_and_inside_the_page():
    page, (panel,) = style.panels()
    names = [r"$\broken{$", "_hidden", "long " * 40]
    for series, name in enumerate(names):
        panel.plot([0, 1], label=style.label(name), **style.look(series).line)
    style.legend(page, [panel], r"$\x$")
    assert page._repr_png_().startswith(b"\x89PNG")
    page.draw_without_rendering()
    (legend,) = page.legends
    assert len(legend.get_texts()) == 3
    box = legend.get_window_extent()
    assert panel.get_window_extent().x1 < box.x0 and box.x1 <= page.bbox.x1


def test_series_differ_without_colour():
    assert len({(style.look(n).linestyle, style.look(n).marker) for n in range(40)}) == 40


@pytest.mark.parametrize(
    ("name", "message"), [("figure", "format"), ("no/figure.png", "cannot write")]
)
def test_a_path_that_cannot_be_saved(tmp_path, name, message):
    with pytest.raises(Error, match=message):
        style.save(style.panels()[0], tmp_path / name)
