"""The only importer of anthropic."""
