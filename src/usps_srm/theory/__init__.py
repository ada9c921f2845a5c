"""The theory as pure functions. Import from the submodules, so that each loads only its needs.

`bounds`: confidence intervals and guaranteed risk. `srm`: the choice of an element.
`certificates`: later bounds that need no h.
`capacity`, `shattering`, `measured_vc`: three ways to find h.
"""
