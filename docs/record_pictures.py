"""Record the README's pictures from the real app: `python -m docs.record_pictures`."""

import io
from pathlib import Path

from PIL import Image

from tests.browser.driving import chromium, open_page, repainting, serving, settle, type_value

HERE = Path(__file__).parent

with serving() as (address, _), chromium() as browser:
    page = open_page(browser, address, 1280, 720)
    settle(page)
    frames = []

    def keep():
        page.mouse.move(700, 20)
        settle(page)
        frames.append(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))

    for _ in range(13):
        keep()
        page.keyboard.press("ArrowRight")
    page.get_by_role("button", name="Last round").click()
    for lam in (0.01, 0.03, 0.1, 0.3, 0.6, 1, 2):
        with repainting(page):
            type_value(page, "lam", lam)
        keep()
    frames = [frame.quantize(128, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE) for frame in frames]
    frames[0].save(HERE / "rounds.gif", save_all=True, append_images=frames[1:], duration=750, loop=0, optimize=True)

    page = open_page(
        browser,
        f"{address}/margins?data=letter&lam=0&beta=0&max_depth=6&max_iter=1000&margin_to=0.15",
        1280,
        720,
        color_scheme="dark",
    )
    settle(page)
    page.screenshot(path=HERE / "margins.png")
