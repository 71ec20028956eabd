"""How well do LLMs, agents and people work out a molecule from its NMR spectra?"""
