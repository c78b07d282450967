"""The colours and fonts of the soccer videos."""

from PIL import ImageFont

PAPER, INK, FAINT = (24, 24, 28), (235, 235, 235), (160, 160, 168)
LARGE, SMALL = ImageFont.load_default(17), ImageFont.load_default(12)
