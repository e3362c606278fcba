"""A Problem in, a plain result out."""
