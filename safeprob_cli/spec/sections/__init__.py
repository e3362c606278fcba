"""The keys of a spec, as pydantic models: one file a section. `top` puts them together."""
