"""The numbers of each kind of sound. `../recipe.py` joins them."""
