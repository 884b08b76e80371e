"""What the plugin does in the client, beyond offering filters."""

from functools import cache

from morse_atlas.plugin.buttons import connect_buttons
from morse_atlas.plugin.field_legends import follow_field_keys
from morse_atlas.plugin.first_looks import colour_late_arrays, give_first_looks, hide_idle_legends
from morse_atlas.plugin.fonts import choose_fonts
from morse_atlas.plugin.keys import listen_for_keys
from morse_atlas.plugin.live_selection import follow_selections
from morse_atlas.plugin.map_views import follow_maps, follow_members
from morse_atlas.plugin.picture_views import fit_picture
from morse_atlas.plugin.session import before_each_render
from morse_atlas.plugin.thresholds import offer_thresholds
from morse_atlas.plugin.vtk_classes import import_vtk_classes


@cache  # ParaView may load the plugin more than once.
def attach_hooks() -> None:
    import_vtk_classes()
    connect_buttons()
    give_first_looks()
    follow_selections()
    offer_thresholds()
    before_each_render(
        fit_picture,
        follow_maps,
        follow_members,
        colour_late_arrays,
        follow_field_keys,
        hide_idle_legends,
        choose_fonts,
        listen_for_keys,
    )
