# The real window, on a display of its own and with no saved settings.
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
XDG_CONFIG_HOME=$home XDG_STATE_HOME=$home xvfb-run -a -s '-screen 0 1600x900x24' bash -c '
  xdotool mousemove 1599 899
  "$GRIDSCOPE" matrix-add --device classroom --size 1600x900 &
  sleep 6
  xwd -root -silent | convert xwd:- -strip docs/images/window.png
  kill $!'
