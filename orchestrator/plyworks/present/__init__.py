"""How results are shown: the blocks, and the code that draws them in a terminal and as HTML."""
