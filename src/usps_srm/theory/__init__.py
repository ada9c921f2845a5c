"""The theory as pure functions. Import from the submodules, so that each loads only its needs.

`bounds`: confidence intervals and guaranteed risk. `srm`: the choice of an element.
`capacity`, `shattering`, `measured_vc`: three ways to find h.
"""
