"""What Python users call for a whole job: it joins the readers, the core and the outputs."""
