"""Scripts to findings, and findings to fixes."""
