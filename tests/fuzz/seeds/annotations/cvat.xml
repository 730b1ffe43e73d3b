<?xml version="1.0"?><annotations>
 <image id="0" name="a.jpg" width="8" height="6"><box label="a" xtl="1" ytl="1" xbr="6" ybr="3" rotation="20"/><polyline points="1,2;7,2"/><ellipse cx="4" cy="3" rx="1" ry="1"/><skeleton><points outside="0" points="1,1"/></skeleton></image>
</annotations>
