"""Rebuilds resources/chat/chains.toml from the npm package name-suggestion-index.

python packaging/chains.py dist/json/nsi.json
"""

import json
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from hitl_desktop.core.words import bare  # noqa: E402

HEAD = """\
# What each chain sells, by its name with the spaces left out. Made by packaging/chains.py.
# The facts are from OpenStreetMap's name-suggestion-index (its contributors, BSD 3-Clause).
"""
COUNTRIES = {"us", "gb", "ie", "ca", "au", "nz", "001"}
LEAST_LETTERS = 4
# A topic of topics.toml, and OpenStreetMap's kinds of place for it.
KINDS = {
    "groceries": "supermarket convenience wholesale",
    "groceries.bakery": "bakery pastry",
    "groceries.liquor": "alcohol",
    "dining": "restaurant ice_cream",
    "dining.coffee": "cafe",
    "dining.bars": "pub bar",
    "dining.fast_food": "fast_food",
    "transport.fuel": "fuel",
    "transport.repair": "car_repair tyres car_parts",
    "shopping": "variety_store department_store stationery chemist",
    "shopping.clothes": "clothes",
    "shopping.shoes": "shoes",
    "shopping.electronics": "electronics",
    "shopping.books": "books",
    "shopping.furniture": "furniture bed houseware",
    "shopping.diy": "doityourself hardware",
    "shopping.beauty": "cosmetics perfumery",
    "shopping.toys": "toys",
    "shopping.sports": "sports outdoor",
    "shopping.jewellery": "jewelry",
    "health.pharmacy": "pharmacy",
    "health.dentist": "dentist",
    "health.optician": "optician",
    "health.gym": "fitness_centre",
    "entertainment.cinema": "cinema",
    "travel.hotels": "hotel motel",
    "travel.car_hire": "car_rental",
    "other.pets": "pet",
    "other.vet": "veterinary",
    "other.hairdresser": "hairdresser",
}


def names(index, kinds):
    for path, entry in index.items():
        if path.startswith("brands/") and path.rpartition("/")[2] in kinds:
            for item in entry["items"]:
                places = {str(each).partition("-")[0] for each in item["locationSet"]["include"]}
                if places & COUNTRIES:
                    yield "".join(bare(item["tags"]["brand"]).removeprefix("the ").split())


def main():
    index, text = json.loads(Path(sys.argv[1]).read_bytes())["nsi"], HEAD
    for topic, kinds in KINDS.items():
        found = {e for e in names(index, kinds.split()) if e.isascii() and len(e) >= LEAST_LETTERS}
        text += f"\"{topic}\" = '''\n{textwrap.fill(' '.join(sorted(found)), 120)}'''\n"
    (ROOT / "resources" / "chat" / "chains.toml").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
